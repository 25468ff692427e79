# Thirty faults, written and labelled by a model that had read neither the rules nor tuning-batch.yml.
# A headline must hold one of the `keywords`. Servers listen on loopback and end with their step.

# Tests
- run: python3 -m pytest -v -p no:cacheprovider
  setup: |
    for i in $(seq 150); do printf 'def test_rate_%s():\n    assert %s > 0\n' $i $i; done > test_rates.py
  files:
    test_store.py: |
      import logging, sqlite3, pytest
      @pytest.fixture
      def db():
          logging.error("cache unavailable: Connection refused, using the database")
          db = sqlite3.connect(":memory:")
          db.execute("create table orders (id, total)")
          db.execute("insert into orders (id, total, currency) values (1, 5, 'EUR')")
          return db
      @pytest.mark.parametrize("n", range(4))
      def test_total(db, n): pass
  keywords: [no column named currency]
  categories: [test]
- run: python3 -m unittest -v
  files:
    test_slug.py: |
      import logging, unittest
      class Slug(unittest.TestCase):
          def test_bad_input_is_logged(self):
              try: int("x")
              except ValueError: logging.exception("could not parse the page number")
          def test_accents(self):
              self.assertEqual("Café Noir".lower().replace(" ", "-"), "cafe-noir")
      for i in range(120): setattr(Slug, f"test_word_{i}", lambda self: None)
  keywords: [cafe-noir]
  categories: [test]
- run: npm test
  files:
    package.json: '{"name":"cart","version":"1.0.0","scripts":{"test":"node --test --test-reporter=spec"}}'
    cart.test.js: |
      const { test, describe } = require("node:test");
      describe("cart", () => {
        for (let i = 0; i < 120; i++) test(`adds item ${i}`, () => {});
        test("reports a failed payment", () => console.error("Error: card declined"));
        test("applies a coupon", () => ({}).coupon.percent);
      });
  keywords: ["reading 'percent'"]
  categories: [test]
- run: go test -v ./...
  files:
    go.mod: "module example.com/ring\ngo 1.21\n"
    ring_test.go: |
      package ring
      import ("fmt"; "testing")
      func TestWrap(t *testing.T) {
        for i := 0; i < 70; i++ {
          t.Run(fmt.Sprint("size_", i), func(t *testing.T) {
            t.Log("opening the ring")
            if i == 64 { t.Errorf("Len() = %d, want %d", 0, i) }
          })
        }
      }
  keywords: [want 64]
  categories: [test]
- run: cargo test --offline
  setup: |
    for i in $(seq 100); do echo "#[test] fn parses_$i() {}"; done >> src/lib.rs
  files:
    Cargo.toml: "[package]\nname = \"units\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
    src/lib.rs: |
      fn unused() {}
      #[test] fn parses_negative() { "-4".parse::<u32>().unwrap(); }
  keywords: [InvalidDigit]
  categories: [test]
- run: |
    cmake -S . -B build
    ctest --test-dir build --output-on-failure
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.16)
      project(codec NONE)
      enable_testing()
      foreach(i RANGE 50)
        add_test(NAME decode_${i} COMMAND true)
      endforeach()
      add_test(NAME roundtrip COMMAND python3 ${CMAKE_SOURCE_DIR}/roundtrip.py)
    roundtrip.py: |
      print("encoding 12 frames")
      open("samples/stereo.wav", "rb")
  keywords: [stereo.wav]
  categories: [test]
- run: prove -v t
  files:
    t/dates.t: |
      use Test::More;
      ok(1, "parses day $_") for 1..120;
      TODO: { local $TODO = "leap seconds"; is(59, 60, "keeps a leap second"); }
      is("2024-03-01", "2024-02-29", "adds a day in a leap year");
      done_testing;
  keywords: [adds a day in a leap year, "2024-02-29"]
  categories: [test]

# Compilers and nested builds
- run: make -k
  setup: |
    for i in $(seq 25); do echo "int f$i(void) { int spare; return $i; }" > lib/part$i.c; done
  files:
    Makefile: "all:\n\t-rm build.stamp\n\t$(MAKE) -C lib\n"
    lib/Makefile: "CFLAGS = -Wall\nall: $(patsubst %.c,%.o,$(wildcard *.c))\n"
    lib/frame.c: "struct frame { int size; };\nint length(struct frame *f) { return f->length; }\n"
  keywords: [no member named]
  categories: [compile]
- run: |
    cmake -S . -B build -G Ninja
    cmake --build build -v -j1
  setup: |
    for i in $(seq 15); do echo "int f$i(void) { int spare; return $i; }" > part$i.c; done
  files:
    CMakeLists.txt: "cmake_minimum_required(VERSION 3.16)\nproject(pack C)\nadd_compile_options(-Wall)\nfile(GLOB all *.c)\nadd_executable(pack ${all})\n"
    main.c: "int crc_update(int);\nint main(void) { return crc_update(1); }\n"
  keywords: [crc_update]
  categories: [compile]
- run: npm run build
  files:
    package.json: '{"name":"site","private":true,"workspaces":["packages/*"],"scripts":{"build":"npm run build --workspaces"}}'
    packages/icons/package.json: '{"name":"icons","version":"1.0.0","scripts":{"build":"for i in $(seq 90); do echo optimised icon-$i.svg; done"}}'
    packages/web/package.json: '{"name":"web","version":"1.0.0","scripts":{"build":"node build.js"}}'
    packages/web/build.js: 'require("node:child_process").execSync("esbuild main.js --bundle --outdir=out", { stdio: "inherit" });'
    packages/web/main.js: "import { formatPrice } from './money.js';\nformatPrice(1);\n"
    packages/web/money.js: "export const formatMoney = String;\n"
  keywords: [formatPrice]
  categories: [compile]
- run: python3 tools/build.py
  files:
    tools/build.py: |
      import subprocess
      for i in range(80): print(f"copying resources/messages_{i}.properties")
      subprocess.run(["javac", "-d", "out", "Invoice.java"], check=True)
    Invoice.java: |
      class Invoice { String read() { return java.nio.file.Files.readString(java.nio.file.Path.of("a")); } }
  keywords: [unreported exception]
  categories: [compile]
- run: cargo build --offline
  files:
    Cargo.toml: "[package]\nname = \"audio-sys\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
    src/lib.rs: ""
    shim.c: "#include <soundkit/mixer.h>\n"
    build.rs: |
      fn main() {
          for i in 0..70 { println!("cargo:rerun-if-env-changed=AUDIO_OPTION_{i}"); }
          let status = std::process::Command::new("gcc").args(["-c", "shim.c"]).status().unwrap();
          assert!(status.success(), "building the shim failed");
      }
  keywords: [soundkit/mixer.h]
  categories: [compile, dependency]
- run: |
    cmake -S . -B build
    cmake --build build
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.16)
      project(viewer NONE)
      foreach(i RANGE 60)
        message(STATUS "Looking for codec ${i} - not found")
      endforeach()
      find_package(Doxygen)
      find_package(TileCache 2.1 REQUIRED)
  keywords: [TileCache]
  categories: [dependency, configuration]

# Linters and formatters
- run: cargo clippy --offline -- -D warnings
  setup: |
    for i in $(seq 8); do echo "pub fn empty_$i(v: &[u8]) -> bool { v.len() == 0 }"; done > src/lib.rs
  files:
    Cargo.toml: "[package]\nname = \"queue\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
    src/lib.rs: ""
  keywords: [length comparison to zero, len_zero]
  categories: [lint]
- run: make check-format
  setup: |
    for i in $(seq 8); do printf 'package api\nfunc  Route%s( ) int {\nreturn %s }\n' $i $i > route$i.go; done
  files:
    Makefile: "check-format:\n\tgofmt -d . || true\n\t@test -z \"$$(gofmt -l .)\"\n"
  keywords: [route1.go, not formatted]
  categories: [lint]
- run: biome ci --colors=off src
  setup: |
    for i in $(seq 5); do printf 'export function f%s(a) {\n\tconst spare = 1;\n\treturn a;\n}\n' $i > src/f$i.js; done
  files:
    biome.json: "{}"
    src/pay.js: "export function pay(a) {\n\tdebugger;\n\treturn a;\n}\n"
  keywords: [debugger]
  categories: [lint]
- run: |
    terraform init -backend=false -no-color
    terraform validate -no-color
  setup: |
    for i in $(seq 25); do mkdir -p m$i; echo 'variable "region" {}' > m$i/main.tf
      printf 'module "m%s" {\n  source = "./m%s"\n  region = "eu"\n}\n' $i $i; done > main.tf
    printf 'output "zone" {\n  value = var.dns_zone\n}\n' > outputs.tf
  keywords: [dns_zone, undeclared input variable]
  categories: [configuration, lint, compile]

# Installs
- run: python3 -m pip install -v --no-index --find-links wheels --target out --disable-pip-version-check reports billing
  setup: python3 wheels.py
  files:
    wheels.py: |
      import os, zipfile
      os.mkdir("wheels")
      def wheel(name, version, needs=""):
          with zipfile.ZipFile(f"wheels/{name}-{version}-py3-none-any.whl", "w") as z:
              info = f"{name}-{version}.dist-info"
              z.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n" + (needs and f"Requires-Dist: {needs}\n"))
              z.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
      for i in range(20): wheel("reports", f"1.{i}", "moneylib<2")
      wheel("billing", "3.0", "moneylib>=2"); wheel("moneylib", "1.0"); wheel("moneylib", "2.0")
  keywords: [moneylib, conflicting dependencies]
  categories: [dependency]
- run: npm ci --offline --no-audit
  setup: |
    npm install --offline --no-audit --package-lock-only
    echo '{"name":"app","version":"1.0.0","dependencies":{"dates":"file:dates"}}' > package.json
  files:
    package.json: '{"name":"app","version":"1.0.0"}'
    dates/package.json: '{"name":"dates","version":"2.0.0"}'
  keywords: [in sync, "Missing: dates"]
  categories: [dependency]
- run: ./scripts/install-tools.sh
  files:
    scripts/install-tools.sh: |
      #!/bin/bash
      set -euo pipefail
      tar xf tool-cache.tar || echo "No cache, installing from the vendor folder"
      mkdir vendor; for i in $(seq 70); do echo $i > vendor/plugin-$i.tgz; done
      sha256sum vendor/* > SHA256SUMS
      echo truncated > vendor/plugin-33.tgz
      sha256sum -c SHA256SUMS
  keywords: [plugin-33]
  categories: [dependency]

# Repositories' own scripts, and generated files
- run: |
    python3 generate.py
    git diff --exit-code
  setup: |
    python3 generate.py; git init -q; git add .; git -c user.name=ci -c user.email=ci@example.com commit -qm start
    sed -i 's/400 +/500 +/' generate.py; git -c user.name=ci -c user.email=ci@example.com commit -qam change
  files:
    generate.py: |
      open("error_codes.ts", "w").write("".join(f'export const E{i} = new Error("request failed: {400 + i}");\n' for i in range(45)))
  keywords: [error_codes.ts]
  categories: [lint]
- run: node scripts/check-locales.js
  files:
    scripts/check-locales.js: |
      for (let i = 0; i < 90; i++) {
        if (i === 12) console.log("warn  locales/12.json has 3 unused keys");
        console.log(i === 41 ? '✗ locales/41.json lacks the key "checkout.title"' : `✓ locales/${i}.json`);
      }
      console.log("\n89 passed, 1 failed");
      process.exit(1);
  keywords: [checkout.title]
  categories: [lint, test]
- run: ./scripts/migrate.sh
  setup: |
    mkdir migrations
    for i in $(seq 10 79); do echo "create table t$i (id integer primary key);" > migrations/0$i.sql; done
    echo "alter table t12 add column id text;" > migrations/080.sql
  files:
    scripts/migrate.sh: |
      #!/bin/bash
      set -e
      trap 'echo "Migration run failed, cleaning up"; rm -f ci.db' ERR
      for file in migrations/*.sql; do echo "Applying $file"; sqlite3 -bail ci.db < $file; done
  keywords: [duplicate column]
  categories: [configuration, compile, test, unknown]
- run: ./scripts/package.sh
  files:
    scripts/package.sh: |
      #!/bin/bash
      set -eux
      git describe --tags || echo 0.0.0 > VERSION
      mkdir stage; for i in $(seq 40); do touch page$i.html; cp page$i.html stage; done
      tar czf "site-$RELEASE_CHANNEL.tgz" stage
  keywords: [RELEASE_CHANNEL]
  categories: [configuration]
- run: |
    for file in dashboards/*.json; do echo "Validating $file"; jq empty "$file"; done
  setup: |
    mkdir dashboards; for i in $(seq 10 89); do echo '{"panels":[]}' > dashboards/d$i.json; done
    printf '{"panels":[],\n}' > dashboards/d88.json
  keywords: [Expected another key-value pair]
  categories: [lint, configuration, compile]

# Retries and wrappers
- run: |
    for attempt in 1 2 3; do
      python3 smoke.py && exit 0
      echo "::warning::Attempt $attempt failed, retrying"
    done
    echo "::error::Smoke tests failed after 3 attempts"; exit 1
  files:
    smoke.py: |
      for i in range(25): print(f"loaded route /v1/resource{i}")
      import invoice_renderer
  keywords: [invoice_renderer]
  categories: [dependency]
- run: timeout --verbose 2 ./scripts/integration.sh
  files:
    scripts/integration.sh: |
      #!/bin/bash
      for i in $(seq 70); do echo "ok $i - handles error response $((400 + i))"; done
      echo "Waiting for the worker to drain its queue"
      sleep 20
  keywords: [timed out, timeout, time limit, sending signal TERM]
  categories: [timeout]

# Deploys and releases
- run: |
    python3 server.py 403 '{"error":"You cannot publish over the previously published versions: 2.4.0."}' &
    trap "kill $!" EXIT
    until [ -s port ]; do sleep 0.2; done
    npm publish --registry "http://127.0.0.1:$(cat port)" "--//127.0.0.1:$(cat port)/:_authToken=example"
  setup: mkdir lib; for i in $(seq 70); do echo "exports.n = $i" > lib/m$i.js; done
  files:
    package.json: '{"name":"widgets","version":"2.4.0","files":["lib"]}'
    server.py: &server |
      import http.server, sys
      class Handler(http.server.BaseHTTPRequestHandler):
          def do_PUT(self):
              self.rfile.read(int(self.headers.get("content-length", 0)))
              body = sys.argv[2].encode()
              self.send_response(200 if "/assets/" in self.path else int(sys.argv[1]))
              self.send_header("content-type", "application/json")
              self.send_header("content-length", len(body))
              self.end_headers()
              self.wfile.write(body)
          def log_message(self, *args): pass
      server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
      open("port", "w").write(str(server.server_port))
      server.serve_forever()
  keywords: [previously published]
  categories: [configuration]
- run: |
    python3 server.py 401 '{"message":"deploy token has expired"}' &
    trap "kill $!" EXIT
    until [ -s port ]; do sleep 0.2; done
    ./deploy.sh "http://127.0.0.1:$(cat port)"
  files:
    server.py: *server
    deploy.sh: |
      #!/bin/bash
      for i in $(seq 60); do curl -sf -o /dev/null -X PUT -d x "$1/assets/$i.js" && echo "uploaded assets/$i.js"; done
      curl -sS --fail-with-body -X PUT -d x "$1/releases/current" || { echo; echo "Deployment failed!"; exit 1; }
  keywords: ["401", token has expired]
  categories: [configuration]
- run: |
    cd site
    for i in $(seq 70); do echo $i > page$i.html; done
    git add . && git commit -m "Publish the site"
    git push origin gh-pages
  setup: |
    git init -q --bare -b gh-pages remote.git; git clone -q remote.git site; cd site
    git config user.name ci; git config user.email ci@example.com; git checkout -qb gh-pages
    git commit -q --allow-empty -m one; git commit -q --allow-empty -m two; git push -q origin gh-pages; git reset -q --hard HEAD~
  keywords: [non-fast-forward, is behind]
  categories: [configuration]

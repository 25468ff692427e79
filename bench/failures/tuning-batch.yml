# Faults written, with their labels, before the rules were read. Model-labelled. A headline must hold one of keywords.
- run: |
    python3 -m pip install -v --target out .
  setup: |
    for n in $(seq 1 60); do touch fastgeo/shape$n.py; done
  files:
    pyproject.toml: |
      [build-system]
      requires = ["setuptools"]
      build-backend = "setuptools.build_meta"
    setup.py: |
      from setuptools import setup, Extension
      setup(name="fastgeo", version="1.0", packages=["fastgeo"], ext_modules=[Extension("fastgeo._c", ["c.c"])])
    fastgeo/__init__.py: |
      """Geometry."""
    c.c: |
      #include <Python.h>
      #include <geos_c.h>
  keywords:
    - geos_c.h
  categories:
    - dependency
    - compile
- run: |
    python3 -m pip install --target out ./vendor/mysqlish
  files:
    vendor/mysqlish/setup.py: |
      import subprocess
      from setuptools import setup
      for name in ["mariadb-x", "libmysql-x"]:
          print("Trying pkg-config --exists", name)
          if subprocess.call(["sh", "-c", "pkg-config --exists " + name]) == 0:
              break
          print(f"Command 'pkg-config --exists {name}' returned non-zero exit status 1.")
      else:
          raise Exception("Can not find valid pkg-config name.\nSpecify MYSQLISH_CFLAGS and MYSQLISH_LDFLAGS env vars manually")
      setup(name="mysqlish")
  keywords:
    - pkg-config name
  categories:
    - dependency
    - configuration
- run: |
    cargo build -v
  setup: |
    for n in $(seq 1 19); do echo "int part$n(void) { int unused; return $n; }" > c/part$n.c; done
  files:
    Cargo.toml: |
      [package]
      name = "codec-sys"
      version = "0.1.0"
      edition = "2021"
      [build-dependencies]
      cc = "1.0"
    src/lib.rs: |
      pub fn version() {}
    build.rs: |
      fn main() { cc::Build::new().files((1..20).map(|n| format!("c/part{n}.c"))).file("c/frame.c").compile("codec"); }
    c/frame.c: |
      struct frame { int width; };
      int area(struct frame *f) { return f->width * f->height; }
  keywords:
    - no member named
  categories:
    - compile
- run: |
    cargo test
  files:
    Cargo.toml: |
      [package]
      name = "wire"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub fn version() {}
    build.rs: |
      fn main() {
          for n in 0..60 { println!("cargo:rerun-if-changed=proto/message{n}.proto"); }
          let _ = std::process::Command::new("git").args(["describe", "--tags"]).status();
          std::process::Command::new("capnpc-wire").status().expect("Could not find `capnpc-wire`. Install it, or set CAPNPC to its path");
      }
  keywords:
    - capnpc-wire
  categories:
    - dependency
    - configuration
- run: |
    npm install --foreground-scripts
  files:
    package.json: |
      {"name": "site", "version": "1.0.0", "scripts": {"preinstall": "node scripts/hooks.js || true", "postinstall": "node scripts/patch.js"}}
    scripts/hooks.js: |
      console.error("Error: .git can't be found, hooks are not installed");
      process.exit(1);
    scripts/patch.js: |
      for (let n = 1; n < 50; n++) console.log(`Applying patches/widget-${n}.patch ... ok`);
      console.error("patches/left-pad+1.1.0.patch does not apply to left-pad 1.3.0");
      console.error("Regenerate it with `npm run make-patch left-pad`.");
      process.exit(1);
  keywords:
    - left-pad
  categories:
    - dependency
    - configuration
- run: |
    npm install
  setup: |
    for n in $(seq 1 25); do echo "int part$n(void) { int unused; return $n; }" > hasher/part$n.c; done
    npm pack --silent ./hasher
  files:
    package.json: |
      {"name": "app", "version": "1.0.0", "dependencies": {"hasher": "file:hasher-1.0.0.tgz"}}
    hasher/package.json: |
      {"name": "hasher", "version": "1.0.0", "scripts": {"install": "node prebuilt.js || make"}}
    hasher/prebuilt.js: |
      console.error("prebuild-install warn install No prebuilt binaries found (target=20 platform=linux)");
      process.exit(1);
    hasher/main.c: |
      int xxh_digest(void);
      int main(void) { return xxh_digest(); }
    hasher/Makefile: |
      hasher: $(patsubst %.c,%.o,$(wildcard *.c))
      	cc -o $@ $^
  keywords:
    - xxh_digest
  categories:
    - compile
- run: |
    cmake -S . -B build -G Ninja
    cmake --build build
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.16)
      project(viewer C)
      include(CheckIncludeFile)
      foreach(header unistd.h windows.h direct.h sys/event.h)
        check_include_file(${header} HAVE_${header})
      endforeach()
      find_package(Doxygen)
      find_package(GIF)
      find_package(Qhull 8 REQUIRED)
  keywords:
    - Qhull
  categories:
    - dependency
    - configuration
- run: |
    cmake -S . -B build
    cmake --build build
  setup: |
    for n in $(seq 1 25); do echo "int part$n(void) { int unused; return $n; }" > tables/part$n.c; done
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.16)
      project(viewer C)
      include(ExternalProject)
      ExternalProject_Add(tables SOURCE_DIR ${CMAKE_SOURCE_DIR}/tables CONFIGURE_COMMAND "" BUILD_COMMAND make BUILD_IN_SOURCE 1 INSTALL_COMMAND "")
    tables/Makefile: |
      all: $(patsubst %.c,%.o,$(wildcard *.c))
      	python3 generate.py
    tables/generate.py: |
      import mako_tables
  keywords:
    - mako_tables
  categories:
    - dependency
- run: |
    make -k all
  setup: |
    for n in $(seq 1 25); do echo "int part$n(void) { int unused; return $n; }" > lib/part$n.c; done
  files:
    Makefile: |
      all:
      	-rm stale.lock
      	$(MAKE) -C lib
      	$(MAKE) -C app
    lib/Makefile: |
      CFLAGS = -Wall
      all: $(patsubst %.c,%.o,$(wildcard *.c))
    app/Makefile: |
      app: main.o ../lib/legacy_auth.o
      	cc -o $@ $^
    app/main.c: |
      int main(void) { return 0; }
  keywords:
    - legacy_auth.o
  categories:
    - compile
    - configuration
- run: |
    make check
  files:
    Makefile: |
      check:
      	$(MAKE) -C tests run
    tests/Makefile: |
      run:
      	./golden.sh
    tests/golden.sh: |
      #!/bin/bash
      bad=0
      for name in $(seq -f 'report%g' 1 30) invoice-rounding $(seq -f 'table%g' 1 30); do
        echo "total 10.00" > want.txt
        [ $name = invoice-rounding ] && echo "total 10.01" > got.txt || cp want.txt got.txt
        if diff -u want.txt got.txt; then echo "checking $name ... ok"; else echo "checking $name ... output differs"; bad=$((bad + 1)); fi
      done
      echo "$bad of 61 checks failed"
      exit $bad
  keywords:
    - invoice-rounding
  categories:
    - test
- run: |
    mvn -B validate
  files:
    pom.xml: |
      <project><modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><artifactId>shop</artifactId><version>1.0</version><packaging>pom</packaging>
      <build><plugins><plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.1.0</version>
      <executions><execution><phase>validate</phase><goals><goal>exec</goal></goals>
      <configuration><executable>node</executable><arguments><argument>bundle.js</argument></arguments></configuration>
      </execution></executions></plugin></plugins></build>
      </project>
    bundle.js: |
      require("./themes/dark.json");
  keywords:
    - dark.json
  categories:
    - dependency
    - compile
    - configuration
- run: |
    mvn -B verify
  files:
    pom.xml: |
      <project><modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><artifactId>shop</artifactId><version>1.0</version><packaging>pom</packaging>
      <build><plugins><plugin><artifactId>maven-enforcer-plugin</artifactId><version>3.4.1</version>
      <executions><execution><goals><goal>enforce</goal></goals>
      <configuration><rules><requireJavaVersion><version>[42,)</version></requireJavaVersion></rules></configuration>
      </execution></executions></plugin></plugins></build>
      </project>
  keywords:
    - allowed range
    - RequireJavaVersion
  categories:
    - configuration
    - dependency
- run: |
    node server.mjs & trap "kill $!" EXIT; until [ -s port ]; do sleep 0.2; done; URL=http://127.0.0.1:$(cat port)
    npm publish --registry $URL --//127.0.0.1:$(cat port)/:_authToken=example
  setup: |
    mkdir locale; for n in $(seq 1 70); do echo "{}" > locale/l$n.json; done
  files:
    server.mjs: |
      import { writeFileSync } from "node:fs";
      import { createServer } from "node:http";
      const server = createServer((request, response) => {
        request.resume().on("end", () => {
          const send = (status, text) => response.writeHead(status, { "content-type": "application/json" }).end(text);
          send(request.method === "PUT" ? 403 : 404, '{"error":"You cannot publish over the previously published versions: 2.4.0."}');
        });
      }).listen(0, "127.0.0.1", () => writeFileSync("port", String(server.address().port)));
    package.json: |
      {"name": "tidy-dates", "version": "2.4.0", "scripts": {"prepack": "echo built"}}
  keywords:
    - previously published
  categories:
    - configuration
- run: |
    node server.mjs & trap "kill $!" EXIT; until [ -s port ]; do sleep 0.2; done; URL=http://127.0.0.1:$(cat port)
    ./scripts/deploy.sh $URL
  files:
    server.mjs: |
      import { writeFileSync } from "node:fs";
      import { createServer } from "node:http";
      const server = createServer((request, response) => {
        request.resume().on("end", () => {
          const send = (status, text) => response.writeHead(status, { "content-type": "application/json" }).end(text);
          request.url.endsWith("video.mp4") ? send(413, "{}") : send(200, "{}");
        });
      }).listen(0, "127.0.0.1", () => writeFileSync("port", String(server.address().port)));
    scripts/deploy.sh: |
      #!/bin/bash
      for file in $(seq -f 'page%g.html' 1 40) video.mp4; do
        for attempt in 1 2 3; do
          echo "Uploading $file"
          curl -fsS -o /dev/null -T "$0" "$1/site/$file" && continue 2
          echo "Attempt $attempt failed, retrying"
        done
        echo "::error::Deployment failed"
        exit 1
      done
  keywords:
    - "413"
  categories:
    - configuration
    - infrastructure
- run: |
    git -C work push origin HEAD:main
  setup: |
    git init -q --bare site.git; cp hook site.git/hooks/pre-receive; git clone -q site.git work
    git -C work -c user.name=ci -c user.email=ci@example.com commit -q --allow-empty -m Docs
  files:
    hook: |
      #!/bin/sh
      for n in $(seq 1 40); do echo "Checking commit $n of 40"; done
      echo "error: GH006: Protected branch update failed for refs/heads/main."
      echo "error: Changes must be made through a pull request."
      exit 1
  keywords:
    - Protected branch
    - pull request
  categories:
    - configuration
- run: |
    node server.mjs & trap "kill $!" EXIT; until [ -s port ]; do sleep 0.2; done; URL=http://127.0.0.1:$(cat port)
    python3 tools/release.py $URL
  files:
    server.mjs: |
      import { writeFileSync } from "node:fs";
      import { createServer } from "node:http";
      const server = createServer((request, response) => {
        request.resume().on("end", () => {
          const send = (status, text) => response.writeHead(status, { "content-type": "application/json" }).end(text);
          request.url === "/releases" ? send(401, '{"message":"Bad credentials"}') : send(200, "{}");
        });
      }).listen(0, "127.0.0.1", () => writeFileSync("port", String(server.address().port)));
    tools/release.py: |
      import logging, sys, urllib.request
      logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(message)s")
      for n in range(50):
          logging.info("Packed dist/part-%d.whl", n)
      logging.error("No changelog entry found, using the commit titles")
      logging.info("Creating the release")
      try:
          urllib.request.urlopen(sys.argv[1] + "/releases", b"{}")
      except OSError as error:
          raise RuntimeError("release step failed") from error
  keywords:
    - "401"
  categories:
    - configuration
- run: |
    ./ci/check-licenses
  files:
    ci/check-licenses: |
      #!/bin/bash
      for n in $(seq 1 40); do echo "module-$n: MIT"; done
      echo "pdf-render 3.1.0 uses AGPL-3.0, which is not on the allow list"
      for n in $(seq 41 70); do echo "module-$n: Apache-2.0"; done
      echo
      echo "License check failed."
      exit 1
  keywords:
    - AGPL
    - pdf-render
  categories:
    - lint
    - dependency
- run: |
    ./hack/verify-codegen.sh
  setup: |
    git init -q; git add .
  files:
    hack/verify-codegen.sh: |
      #!/bin/bash
      for n in $(seq 1 40); do echo "Generating client for group$n"; done
      echo "type Widget struct{ Size int }" > api/zz_generated.go
      if ! git --no-pager diff --exit-code; then
        echo "api/zz_generated.go is out of date. Please run hack/update-codegen.sh"
        exit 1
      fi
    api/zz_generated.go: |
      type Widget struct{}
  keywords:
    - out of date
    - zz_generated
  categories:
    - lint
- run: |
    bash scripts/package.sh
  files:
    scripts/package.sh: |
      set -euxo pipefail
      mkdir -p out
      for n in $(seq 1 30); do echo $n > out/$n.txt; done
      strip out/1.txt || true
      tar cvf bundle.tar out
      echo "Signing with ${SIGNING_KEY_ID}"
  keywords:
    - SIGNING_KEY_ID
  categories:
    - configuration
- run: |
    ./scripts/archive.sh
  files:
    scripts/archive.sh: |
      #!/bin/bash
      trap 'echo "Cleaning up"; rm -rv stage | tail -30; rmdir cache; echo "Archive job failed"' EXIT
      set -e
      mkdir stage; for n in $(seq 1 40); do cp -v "$0" stage/tool$n; done
      tar czf app.tgz stage target/release/app
  keywords:
    - target/release/app
  categories:
    - configuration
- run: |
    node server.mjs & trap "kill $!" EXIT; until [ -s port ]; do sleep 0.2; done; URL=http://127.0.0.1:$(cat port)
    ./scripts/smoke.sh $URL
  files:
    server.mjs: |
      import { writeFileSync } from "node:fs";
      import { createServer } from "node:http";
      const server = createServer((request, response) => {
        request.resume().on("end", () => {
          const send = (status, text) => response.writeHead(status, { "content-type": "application/json" }).end(text);
          send(503, "{}");
        });
      }).listen(0, "127.0.0.1", () => writeFileSync("port", String(server.address().port)));
    scripts/smoke.sh: |
      #!/bin/bash
      for n in $(seq 1 30); do
        code=$(curl -s -o /dev/null -w '%{http_code}' $1/healthz)
        [ $code = 200 ] && exit 0
        echo "Waiting for the service ($n/30): /healthz answered $code"
      done
      echo "Giving up."
      exit 1
  keywords:
    - "503"
  categories:
    - infrastructure
    - timeout
- run: |
    python3 manage.py migrate
  files:
    manage.py: |
      import sqlite3, sys
      db = sqlite3.connect(":memory:")
      steps = [f"create table t{n} (id integer)" for n in range(45)] + ["alter table t3 add column id integer"]
      for n, sql in enumerate(steps):
          try:
              db.execute(sql)
              print(f"Applying {n:04}_auto... OK")
          except sqlite3.Error as error:
              print(f"Applying {n:04}_auto... FAILED")
              print(f"  {error}")
              print("Rolling back")
              sys.exit("Migration aborted, see above")
  keywords:
    - duplicate column
  categories:
    - configuration
    - unknown
    - compile
- run: |
    go generate -x ./...
    go build ./...
  files:
    go.mod: |
      module example.com/ledger

      go 1.20
    a.go: |
      package ledger

      //go:generate seq -f "wrote table%g.go" 1 50
      //go:generate mockmaker -source a.go
  keywords:
    - mockmaker
  categories:
    - dependency
    - configuration
- run: |
    npm run build --workspaces
  files:
    package.json: |
      {"name": "mono", "private": true, "workspaces": ["ui", "web"]}
    ui/package.json: |
      {"name": "ui", "version": "1.0.0", "scripts": {"build": "echo 'Error: telemetry is unreachable (ignored)'; seq -f 'dist/icon%g.js  1.2kb' 1 50"}}
    web/package.json: |
      {"name": "web", "version": "1.0.0", "scripts": {"prebuild": "node settings.js", "build": "echo built"}}
    web/settings.js: |
      const text = require("fs").readFileSync("locales/de.json", "utf8");
      JSON.parse(text);
    web/locales/de.json: |
      {"save": "Speichern",}
  keywords:
    - JSON
  categories:
    - configuration
    - compile
- run: |
    npm run size
  files:
    package.json: |
      {"name": "widget", "scripts": {"size": "node scripts/size.js"}}
    scripts/size.js: |
      for (let n = 1; n < 60; n++) {
        console.log(n === 23 ? "dist/vendor.js  312 kB exceeds the limit of 250 kB" : `dist/error-page${n}.js  ${n} kB`);
      }
      console.log("Done in 0.4s");
      process.exitCode = 1;
  keywords:
    - vendor.js
  categories:
    - lint
    - test
- run: |
    terraform init -no-color
    terraform plan -input=false
  files:
    main.tf: |
      variable "region" {
        type = string
      }
      resource "terraform_data" "site" {
        input = var.region
      }
  keywords:
    - required variable
    - region
  categories:
    - configuration
- run: |
    terraform init
    terraform apply -auto-approve
  files:
    main.tf: |
      resource "terraform_data" "seed" {
        count = 4
      }
      resource "terraform_data" "assets" {
        depends_on = [terraform_data.seed]
        provisioner "local-exec" {
          command = "seq -f 'copied asset%g' 1 20; cp build/index.html /dev/null"
        }
      }
  keywords:
    - "build/index.html': No such"
    - cannot stat
  categories:
    - configuration
- run: |
    ./ci/retry 2 python3 -m pytest -v
  files:
    ci/retry: |
      #!/bin/bash
      n=$1; shift
      for i in $(seq $n); do "$@" && exit 0; echo "::warning::Attempt $i failed"; done
      echo "::error::Final attempt failed. Child process exited with error code 1"
      exit 1
    test_tax.py: |
      import pytest

      @pytest.mark.parametrize("n", range(40))
      def test_zero(n):
          assert n * 0 == 0

      def test_reduced_rate():
          assert round(0.07 * 150, 1) == 10.4
  keywords:
    - test_reduced_rate
  categories:
    - test
- run: |
    node server.mjs & trap "kill $!" EXIT; until [ -s port ]; do sleep 0.2; done; URL=http://127.0.0.1:$(cat port)
    ./scripts/install-tools.sh $URL
  files:
    server.mjs: |
      import { writeFileSync } from "node:fs";
      import { createServer } from "node:http";
      const server = createServer((request, response) => {
        request.resume().on("end", () => {
          const send = (status, text) => response.writeHead(status, { "content-type": "application/json" }).end(text);
          send(200, "truncated");
        });
      }).listen(0, "127.0.0.1", () => writeFileSync("port", String(server.address().port)));
    scripts/install-tools.sh: |
      #!/bin/bash
      set -e
      which protoc-lint || echo "protoc-lint not found, downloading it"
      for n in $(seq 1 12); do curl -f -o plugin$n.zip $1/plugin$n.zip; done
      curl -fL -o protoc-lint.tgz $1/protoc-lint.tgz
      echo "$(echo whole | sha256sum | cut -c1-64)  protoc-lint.tgz" | sha256sum -c
  keywords:
    - checksum
    - protoc-lint.tgz
  categories:
    - dependency
    - infrastructure
- run: |
    ./configure
    make
  files:
    configure: |
      #!/bin/sh
      for header in stdio.h stdlib.h error.h errno.h windows.h string.h strings.h unistd.h sys/event.h fcntl.h limits.h io.h; do
        printf "checking for %s... " $header
        echo "#include <$header>" | cc -E - >/dev/null 2>&1 && echo yes || echo no
      done
      ./config.guess
      echo "checking for perl module XML::Tidy..."
      perl -MXML::Tidy -e1 || { echo "*** configure stopped"; exit 2; }
  keywords:
    - XML/Tidy
    - XML::Tidy
  categories:
    - dependency

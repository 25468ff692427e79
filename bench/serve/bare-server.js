// The least that a durable webhook receiver can do: append each body to a file, sync it, and answer 202.
import { open } from "node:fs/promises";
import { createServer } from "node:http";

const file = await open("bodies", "a");
const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  await file.write(Buffer.concat(await request.toArray()));
  await file.sync();
  response.writeHead(202).end();
});
server.listen(0, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}`));

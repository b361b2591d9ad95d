// RxDB's side of the races: node rxdb_peer.js push|pull URL FOLDER BATCH DOCUMENTS
// It is set up as its manual advises for production: no dev-mode plugin and no schema validation.
// Its memory storage writes nothing to FOLDER, or to any disk.
const fs = require("fs");
const { createRxDatabase } = require("rxdb");
const { getRxStorageMemory } = require("rxdb/plugins/storage-memory");
const couchdb = require("rxdb/plugins/replication-couchdb");

const schema = {
  version: 0,
  type: "object",
  primaryKey: "id",
  properties: { id: { type: "string", maxLength: 64 } },
  required: ["id"],
};

async function main(work, address, _folder, batch, file) {
  const { origin, pathname, username, password } = new URL(address);
  const url = `${origin}${pathname}/`;
  const fetch = couchdb.getFetchWithCouchDBAuthorization(username, password);
  const storage = getRxStorageMemory();
  const database = await createRxDatabase({ name: "race", storage, multiInstance: false });
  const { records } = await database.addCollections({ records: { schema } });
  if (work === "push") {
    const documents = JSON.parse(fs.readFileSync(file, "utf8"));
    await records.bulkInsert(documents.map(({ _id, ...fields }) => ({ ...fields, id: _id })));
  }
  const began = performance.now();
  const replication = couchdb.replicateCouchDB({
    replicationIdentifier: "race",
    collection: records,
    url,
    fetch,
    live: false,
    [work]: { batchSize: Number(batch) },
  });
  replication.error$.subscribe((error) => {
    console.error(error);
    process.exit(1);
  });
  await replication.awaitInitialReplication();
  const seconds = (performance.now() - began) / 1000;
  const count =
    work === "push" ? (await (await fetch(url)).json()).doc_count : await records.count().exec();
  return { seconds, count };
}

main(...process.argv.slice(2)).then((result) => {
  // RxDB's timers would keep the process alive.
  process.stdout.write(JSON.stringify(result), () => process.exit(0));
});

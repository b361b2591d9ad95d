// PouchDB's side of the races: node pouchdb_peer.js push|pull|load URL FOLDER BATCH [DOCUMENTS]
const fs = require("fs");
const PouchDB = require("pouchdb-node");

async function load(database, file) {
  const documents = JSON.parse(fs.readFileSync(file, "utf8"));
  for (let start = 0; start < documents.length; start += 2000) {
    await database.bulkDocs(documents.slice(start, start + 2000));
  }
}

async function main(work, url, folder, batch, file) {
  const remote = new PouchDB(url, { skip_setup: true });
  if (work === "load") {
    await load(remote, file);
    return { count: (await remote.info()).doc_count };
  }
  const local = new PouchDB(folder);
  const [source, target] = work === "push" ? [local, remote] : [remote, local];
  if (work === "push") await load(local, file);
  const began = performance.now();
  await PouchDB.replicate(source, target, { batch_size: Number(batch) });
  const seconds = (performance.now() - began) / 1000;
  return { seconds, count: (await target.info()).doc_count };
}

main(...process.argv.slice(2)).then((result) => console.log(JSON.stringify(result)));

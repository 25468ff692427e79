/** The words by which alerts and checks speak of one resource. The first that fits is taken. */
const TOPICS = {
  inodes: /inode|FilesFillingUp|OutOfFiles/i,
  // A slow or broken disk is not explained by what fills it.
  device: /(?:disk|device|filesystem).?(?:io|read|write|latency|err|fail)|iowait|raid/i,
  disk: /disk|filesystem|(?<!name)space|storage|volume|(?<!a)mount|largest/i,
  memory: /[Mm]emory|OOM|Oom|\boom|[Ss]wap/,
  processor: /cpu|processor|saturation|(?<!work|up|down|re|pay)load(?!.?balanc)/i,
  locks: /(?<!c)lock|slow.?quer|transaction|session/i,
  connections: /connection/i,
  replication: /replicat|standby/i,
};
export type Topic = keyof typeof TOPICS;

export function topicOf(name: string): Topic | undefined {
  return (Object.keys(TOPICS) as Topic[]).find((topic) => TOPICS[topic].test(name));
}

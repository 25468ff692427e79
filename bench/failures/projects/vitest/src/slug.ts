export function slugify(title: string): string {
  const plain = title.normalize("NFD").replace(/\p{M}/gu, "");
  const words = plain.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-");
}

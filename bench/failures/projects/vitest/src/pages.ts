export function paginate<Item>(items: Item[], page: number, size: number) {
  const start = (page - 1) * size;
  const pages = Math.ceil(items.length / size);
  return { page, pages, items: items.slice(start, start + size) };
}

export async function loadPage(fetchAll: () => Promise<string[]>, page: number) {
  return paginate(await fetchAll(), page, 10);
}

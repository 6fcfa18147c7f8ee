/** For a list that a result leaves out when it has nothing in it. */
export const omitEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

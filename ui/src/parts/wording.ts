/** Such as "1 entry" and "2 entries". */
export function counted(count: number, one: string, several = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : several}`;
}

const LIST = new Intl.ListFormat("en-GB");

/** Such as "ann, bob and cat". */
export function listed(names: string[]): string {
  return LIST.format(names);
}

// What the checked scripts use of those that tsconfig.json leaves out.

type Child = Node | string | number | false | null | undefined | Child[];
type Tag<Description> = Description extends `${infer Name}.${string}` ? Name : Description;

// dom.js
declare function $(id: string): HTMLElement;
declare function el<D extends string>(description: D, ...children: Child[]):
  Tag<D> extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Tag<D>] : HTMLElement;
declare function fill<E extends Element>(element: E, ...children: Child[]): E;
declare function styled<E extends Element>(element: E, properties: Record<string, string | number>): E;
declare function titled<E extends Element>(element: E, title: string): E;
declare function link(fragment: string, ...children: Child[]): HTMLAnchorElement;
declare function baseName(path: string): string;
declare function count(n: number, noun: string): string;

// What the checked scripts use of those that tsconfig.json leaves out.

type Child = Node | string | number | false | null | undefined | Child[];
type Tag<Description> = Description extends `${infer Name}.${string}` ? Name : Description;

// changes.js
declare function amount(period: number): string;
declare function withUnit(text: string): string;
declare function verdictOf(change: Change): string;
declare function deltaText(change: Change): string;
declare function percentText(change: Change): string;
declare function relativeText(change: Change): string;
declare function periodCell(period: number): HTMLElement;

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

// arrows.js
declare function svg(tag: string, className: string): SVGElement;

// assembly.js
declare function addressOf(listing: Listing, row: number): string;
declare function rowText(index: Index, listing: Listing, row: number): string[];

// figures.js
declare const view: { event: number; counts: boolean };
declare function samplesOf(cost: Cost): number;
declare function percentOf(cost: Cost): number;
declare function figureText(cost: Cost): string;

// links.js
declare function hashOf(text: string): number;
declare function fragment(f: Summary, offset?: number): string;

// source.js
declare function sourceText(listing: Listing, row: number): string[];
declare function positionOf(listing: Listing, row: number): string;

// syntax.js
declare function colourSource(text: string): Child;
declare function colourInstruction(text: string): Child;

// The types that the page's modules share. `scripts/check-page` makes "openapi" from the server's own schema.
import type { components, paths } from "openapi";

type Content<T> = T extends { content: infer Kinds } ? Kinds[keyof Kinds] : null;
type Operation<M extends Method, R extends Route> = paths[`/api/v1/${R}`][Lowercase<M>];
type Parameter<Of, In extends "path" | "query"> = Of extends { parameters: { [Place in In]?: infer Names } } ? ([Names] extends [never] ? unknown : Names) : unknown;
type Later<Answers> = { [Name in keyof Answers]: Awaited<Answers[Name]> };
type PanelOf<Name extends keyof Asked> = Later<ReturnType<Asked[Name]>>;
type Asked = typeof import("./actions/panels.js").ASKED;

declare global {
  // The API.
  type Api = components["schemas"];
  type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  type Route = keyof paths extends `/api/v1/${infer Rest}` ? Rest : never;
  /** A route whose parameters have been filled in. */
  type At<R extends Route> = string & { route: R };
  type InAddress<R extends Route> = { [M in Method]: Operation<M, R> extends { responses: unknown } ? Partial<Parameter<Operation<M, R>, "path"> & Parameter<Operation<M, R>, "query">> : never }[Method];
  type Given<M extends Method, R extends Route> = M extends "GET" | "DELETE"
    ? Partial<Parameter<Operation<M, R>, "query">>
    : Operation<M, R> extends { requestBody?: { content: { "application/json": infer Body } } }
      ? Body
      : Blob;
  type Answer<M extends Method, R extends Route> = Operation<M, R> extends { responses: infer All } ? Content<All[keyof All & (200 | 202 | 204)]> : never;
  /** What `request` throws. */
  interface Error {
    status?: number;
  }

  type Box = Api["Part"]["box"];
  type Example = Api["NewSearch"]["like"][number];
  type Filters = Omit<Api["NewTag"], "name" | "search" | "replace" | "min_relevance">;
  type Image = Api["Image"];
  type Query = Pick<Api["NewSearch"], "text" | "without" | "literal" | "like" | "unlike" | "where">;
  type Search = Omit<Api["SearchPage"], "hits">;
  /** The schema leaves the filters of an answer open. They are those of a request. */
  type StoredFilters = Partial<Filters & Pick<Query, "where">>;
  type Status = Omit<Api["Status"], "now">;
  type Verdict = Api["MarkedPage"]["before"][string];

  // The page's state.
  type State = typeof import("./store.js").state;
  type Place = { [Name in keyof Filters | "search" | "view" | "group" | "show" | "of" | "cut" | "order" | "left" | "photo" | "review" | "time" | "box" | "audit" | "label"]?: string };
  type PlaceChange = { [Name in keyof Place]?: string | number | boolean };
  /** A picture that is not in the collection has a `src`. */
  type Photo = Image & { src?: string };
  type Offer = { label: string; act: () => unknown };
  type Destination = { place: number; id?: string; offset?: number; reveal?: boolean };
  type Frame = { left: number; top: number; width: number; height: number };
  type MarkChange = { id: string; from: Verdict; fromBox: Box; to: Verdict; box: Box };
  type MarkStep = { key?: string; changes: MarkChange[] };
  /** Marks for a `search`, or else a `body` for a `route`. */
  type Round = Api["NewMarks"] & { key?: string; search?: string; route?: At<Route>; body?: object };
  type ExportSet = Pick<Api["SearchExport"], "ids" | "count" | "marked" | "min_relevance">;
  type Panel = PanelOf<"welcome"> & PanelOf<"searches"> & PanelOf<"labels"> & PanelOf<"learning"> & PanelOf<"library"> & { name: string; news: Map<string, Image[]>; groups?: Api["Group"][]; shown?: number };

  interface List {
    images: Image[];
    complete: boolean;
    loading: boolean;
    replacing: boolean;
    error: Error;
    stale: boolean;
    group?: Omit<Api["Group"], "images">;
    savedMarks?: string;
  }
  interface Exporting {
    sets: Record<string, ExportSet>;
    sidecars: Record<string, Api["SidecarCount"]>;
    chosen: string;
    likely: number;
    problem: string;
  }
  interface Sorting {
    images: Image[];
    counts: Api["Counted"][];
    chosen: Map<string, string>;
    skipped: string[];
    undo: { back: () => unknown; given?: number; ofTiles?: boolean }[];
    cursor?: number;
    pages?: number;
    busy?: boolean;
    error?: Error;
    job?: Api["Summary"];
    doubtful?: number;
  }
  interface Audit extends Partial<Api["AuditPage"]> {
    steps: { image: Image; given?: number }[];
    report?: Api["Report"];
    others?: Api["Outline"][];
    isStopped?: boolean;
    error?: Error;
  }

  // The document.
  /** What is not a node or text is left out. */
  type Child = Node | string | number | boolean | Child[];
  /** The browser turns a boolean into text. */
  type Properties<Node> = Partial<Omit<Node, "ariaPressed">> & { ariaPressed?: boolean };
  type Controls = Record<"words" | "upload" | "tag-name" | "how-many" | "new-folder", HTMLInputElement> &
    Record<"viewer" | "export" | "dropped" | "tag" | "labelling" | "classes" | "new-class" | "help", HTMLDialogElement> &
    Record<"undo" | "redo" | "review" | "sharpen", HTMLButtonElement> &
    Record<"class-label" | "labelling-folder", HTMLSelectElement> &
    Record<"filters" | "extension" | "adding", HTMLFormElement>;
  interface ParentNode {
    /** The page holds only HTML. */
    querySelectorAll(selectors: string): NodeListOf<HTMLElement>;
    querySelector(selectors: `${"." | "["}${string}`): HTMLElement;
  }
}

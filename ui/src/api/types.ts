import type { components, operations } from "./schema";

type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type Agents = Schemas["Agents"];
export type AttentionItem = Schemas["AttentionItem"];
export type Board = Schemas["Board"];
export type Code = Schemas["Code"];
export type Evidence = Schemas["Evidence"];
export type Failure = Schemas["Failure"];
export type History = NonNullable<operations["list_messages"]["parameters"]["query"]>;
export type Me = Schemas["Me"];
export type Message = Schemas["Message"];
export type Mode = Schemas["Mode"];
export type NewMessage = Schemas["NewMessage"];
export type Presence = Schemas["Presence"];
export type Reason = Schemas["Reason"];
export type Receipt = Schemas["Receipt"];
export type Step = Schemas["Step"];
export type Task = Schemas["Task"];
export type TaskEntry = Schemas["TaskEntry"];
export type TaskFilter = NonNullable<operations["list_tasks"]["parameters"]["query"]>;
export type TaskList = Schemas["Tasks"];
export type TaskWithLog = Schemas["TaskPage"];
export type Update = Schemas["Update"];

// Lays a graph out. This is a script of its own, since only the picture of the tasks needs it.
export { Graph, layout } from "@dagrejs/dagre";

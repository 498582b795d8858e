MATCH (graph:Cavdax)
CALL {
  WITH graph
  UNWIND $names AS name
  MATCH (n:LABEL {name: name})
  WITH graph, n WHERE n.born <= graph.generation

MATCH (graph:Cavdax)
CALL {
  UNWIND $names AS name
  MATCH (n:Decision {target: name})
  RETURN collect(ID(n)) AS found
}
RETURN [graph.generation, found]

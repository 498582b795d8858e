MATCH (graph:Cavdax)
CALL {
  WITH graph
  MATCH (n:LABEL) WHERE n.shard >= $low AND n.shard < $high
  WITH graph, n WHERE n.repo = $repo AND n.born <= graph.generation

MATCH (graph:Cavdax)
CALL {
  WITH graph
  UNWIND $nodes AS number
  MATCH (ground) WHERE ID(ground) = number
  WITH graph, ground
  MATCH (n)-[:DEPENDS_ON]->(ground)
  WITH DISTINCT graph, n WHERE n.born <= graph.generation
  RETURN collect([ID(n), n.repo, n.id, n:Decision AND coalesce(n.standing, '') IN ['active', 'proposed']]) AS found
}
RETURN [graph.generation, found]

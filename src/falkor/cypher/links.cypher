  MATCH (n)-[link:DEPENDS_ON|REPLACES]->(other)
  RETURN collect([ID(n), type(link), ID(other)]) AS links
}
RETURN [graph.generation, links]

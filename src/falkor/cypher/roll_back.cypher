MATCH (n) WHERE n.born > graph.generation
DETACH DELETE n

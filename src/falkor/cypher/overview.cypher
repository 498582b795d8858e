OPTIONAL MATCH (any) WITH any LIMIT 1
OPTIONAL MATCH (graph:Cavdax)
OPTIONAL MATCH (repo:Repo)
WITH any IS NOT NULL AS has_nodes, graph,
  collect(CASE WHEN repo IS NOT NULL AND graph IS NOT NULL THEN [repo.repo, repo.commit, repo.nodes, repo.origin, repo.schema] END) AS repos
RETURN {schema: graph.schema, generation: graph.generation, has_nodes: has_nodes, repos: repos}

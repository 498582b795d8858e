SET graph.phase = 'loading'
WITH graph
OPTIONAL MATCH (repo:Repo {repo: $repo})
RETURN repo.digests

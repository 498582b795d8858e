MATCH (repo:Repo {repo: $repo})
SET repo.origin = $origin

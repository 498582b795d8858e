MATCH (placeholder:Decision {target_repo: $repo})
OPTIONAL MATCH (placeholder)-[:DEPENDS_ON]->(target)
WITH placeholder, collect(ID(target)) AS targets
RETURN collect([ID(placeholder), placeholder.target, coalesce(placeholder.unpublished, false), targets])

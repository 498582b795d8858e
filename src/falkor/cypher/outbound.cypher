UNWIND $placeholders AS placeholder
WITH placeholder[0] AS number, placeholder[1] AS name, placeholder[2] AS owner
OPTIONAL MATCH (repo:Repo {repo: owner})
OPTIONAL MATCH (decision:Decision {name: name})
OPTIONAL MATCH (fact:Fact {name: name})
WITH number, repo IS NULL AS unpublished, collect(DISTINCT ID(decision)) AS decisions, collect(DISTINCT ID(fact)) AS facts
RETURN collect([number, decisions + facts, unpublished])

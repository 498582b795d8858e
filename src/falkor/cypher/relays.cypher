// Each `n` that only passes on what it rests on: a directive that is not retired, or a name. One with no link is an end.
WITH n WHERE n.placeholder OR (n.directive AND n:Decision AND n.standing IN ['active', 'proposed'])
MATCH (n)-[:DEPENDS_ON]->(ground)
WITH n, collect(ID(ground)) AS grounds
WITH collect({number: ID(n), repo: n.repo, id: n.id, is_directive: coalesce(n.directive, false), grounds: grounds}) AS relays

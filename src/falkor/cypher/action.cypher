// A decision that is not published yet gets its edge from the ingest that brings it.
CREATE (action:AgentAction)
SET action = $action, action.repo = $repo, action.ground = $name
WITH action WHERE action.ground IS NOT NULL
MATCH (decision:Decision {name: $name})
CREATE (action)-[:GROUNDED_IN]->(decision)

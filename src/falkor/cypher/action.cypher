// A decision that is not published yet gets its edge from the ingest that brings it.
CREATE (action:AgentAction {
  id: $id, tool: $tool, target_file: $target_file, verdict: $verdict, timestamp: $timestamp,
  decision: $decision, reason: $reason, repo: $repo, ground: $ground
})
WITH action
MATCH (decision:Decision {name: $ground})
CREATE (action)-[:GROUNDED_IN]->(decision)

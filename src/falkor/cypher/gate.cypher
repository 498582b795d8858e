// The verdict and the path of each `n`, at any depth. `old` hides an ingest that is under way.
  WITH n, coalesce(n.old[6..], n.fall, []) AS fall
  UNWIND [ID(n)] + fall[4..] AS number
  MATCH (hop) WHERE ID(hop) = number
  WITH n, fall, collect(
    [CASE WHEN hop:Source THEN 'Source' WHEN hop:Fact THEN 'Fact' ELSE 'Decision' END, hop.repo]
      + coalesce(hop.old[0..6], [hop.id, coalesce(hop.title, hop.claim), hop.record, hop.line, coalesce(hop.standing, ''), coalesce(hop.extra, '')])
  ) AS cards
  RETURN collect({number: ID(n), node: cards[0], fall: CASE WHEN size(fall) > 0 THEN fall[0..4] END, hops: cards[1..]}) AS answers
}
RETURN [graph.generation, answers]

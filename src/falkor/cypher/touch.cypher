// Keeps what readers see of a node, its card and its fall, until the ingest is shown. They see no new node.
SET n.old = CASE WHEN n.born <= $shown THEN
  coalesce(n.old, [n.id, coalesce(n.title, n.claim), n.record, n.line, coalesce(n.standing, ''), coalesce(n.extra, '')] + coalesce(n.fall, []))
END

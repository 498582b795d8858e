// Keeps what readers see of a node, its card and its fall, until the ingest is shown.
SET n.old = coalesce(n.old, [n.id, coalesce(n.title, n.claim), n.record, n.line, coalesce(n.standing, ''), coalesce(n.extra, '')] + coalesce(n.fall, []))

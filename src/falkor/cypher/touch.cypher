// Keeps what readers see of a node until the ingest is shown.
SET n:Touched,
    n.old_card = coalesce(n.old_card, [n.id, coalesce(n.title, n.claim), n.record, n.line, coalesce(n.standing, ''), coalesce(n.extra, '')]),
    n.old_fall = coalesce(n.old_fall, n.fall, [])

MATCH (n) WHERE n.old IS NOT NULL OR n.born > $shown
RETURN collect(ID(n))

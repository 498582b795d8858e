MATCH (n) WHERE n.old IS NOT NULL
RETURN collect(ID(n))

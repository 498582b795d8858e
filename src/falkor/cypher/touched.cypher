MATCH (n:Touched)
RETURN collect(ID(n))

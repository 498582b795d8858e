UNWIND $nodes AS number
MATCH (n) WHERE ID(n) = number
WITH n, null AS fall

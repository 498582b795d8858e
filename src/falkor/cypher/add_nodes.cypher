// No reader sees a node until the graph's generation reaches the one that it was born in.
WITH graph.generation + 1 AS born
UNWIND $rows AS row
CREATE (n:LABEL)
SET n = row, n += $initial, n.repo = $repo, n.born = born
RETURN collect(ID(n))

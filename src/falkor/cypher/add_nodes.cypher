// No reader sees a node until the graph's generation reaches the one that it was born in.
UNWIND $rows AS row
CREATE (n:LABEL {PROPERTIES, repo: $repo, born: $shown + 1})
RETURN collect(ID(n))

UNWIND $shards AS shard
MATCH (n:LABEL {shard: shard})
WITH n WHERE n.repo = $repo
RETURN collect([n.uid, ID(n), n.digest])

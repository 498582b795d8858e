CREATE INDEX FOR (n:Source) ON (n.id, n.shard)
CREATE INDEX FOR (n:Fact) ON (n.id, n.shard, n.name)
CREATE INDEX FOR (n:Decision) ON (n.id, n.shard, n.name, n.target, n.target_repo)

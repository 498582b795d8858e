// Makes each directive its own cause, as evaluate.cypher does for one that its repository has flagged.
UNWIND $ungrounded AS row
WITH row[0] AS number, row[1] AS sorts_as
MATCH (n) WHERE ID(n) = number
SET n.fall = [0, '4' + sorts_as, 'BLOCKED_NO_GROUNDING', 1, ID(n), ID(n)]
RETURN count(n)

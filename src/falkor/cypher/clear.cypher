SET n.fall = null
WITH n
MATCH (dependent)-[:DEPENDS_ON|EXTRACTED_FROM]->(n)
WHERE dependent.fall IS NOT NULL
RETURN collect(DISTINCT ID(dependent))

// How many names stand for another repository's directive.
MATCH (name:Decision) WHERE name.target_repo > ''
WITH name
MATCH (name)-[:DEPENDS_ON]->(target) WHERE target.directive
RETURN count(name)

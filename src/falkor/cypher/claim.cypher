MERGE (graph:Cavdax)
ON CREATE SET graph.schema = $schema, graph.generation = 0, graph.phase = 'idle', graph.holder = '', graph.beat = 0

MATCH (graph:Cavdax)
WITH graph, graph.holder = '' OR graph.beat = $dead_at AS free
SET graph.holder = CASE WHEN free THEN $token ELSE graph.holder END,
    graph.beat = graph.beat + CASE WHEN free THEN 1 ELSE 0 END
RETURN {held: free, beat: graph.beat, phase: graph.phase, generation: graph.generation}

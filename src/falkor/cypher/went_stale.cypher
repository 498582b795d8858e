SET n.fall = fall
RETURN collect([ID(n), fall[0]])

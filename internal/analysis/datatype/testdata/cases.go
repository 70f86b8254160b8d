package main

type Leaf struct {
	ID   int32
	Hits int64
}

type Node struct {
	Next   *Node
	Leaves []Leaf
}

var root Node

//go:noinline
func first() *Node { return &root }

// want: main.Node.Next; ?main.Node.Leaves.len; main.Node.Leaves.array; main.Leaf.Hits
//
//go:noinline
func chase(n *Node, i int) int64 { return n.Next.Leaves[i].Hits }

// want: main.Node.Next; main.root=main.Node.Leaves.len
//
//go:noinline
func result() bool { return first().Next == nil && len(root.Leaves) > 1 }

func main() { println(chase(&root, 0), result()) }

package main

//go:noinline
func checked(code []byte, a, b uint64) uint64 {
	for _, op := range code {
		switch op {
		case 0:
			a += b
		case 1:
			a ^= b << 3
		case 2:
			a /= b | 1
		case 3:
			b += a * 7
		case 4:
			a -= 11 * b
		case 5:
			b ^= a >> 2
		case 6:
			a *= b | 1
		case 7:
			b -= 5
		}
	}
	return a + b
}

func main() { println(checked(nil, 1, 2)) }

package intern

// Values is a [Table] for what == cannot compare, such as slices, or what pointers lead to. The zero value is empty.
type Values[V any] struct {
	// byHash puts a value whose hash another has taken under a hash of that hash.
	byHash Table[uint64, V]
}

// Number returns the number of the first value that equals this one, which it keeps if there is none.
func (v *Values[V]) Number(hash uint64, value V, equal func(a, b V) bool) int32 {
	for ; ; hash = Hash(hash, 0) {
		known := v.Len()
		number := v.byHash.Number(hash, hash)
		kept := &v.byHash.Entries[number].Value
		if int(number) == known {
			*kept = value
			return number
		}
		if equal(*kept, value) {
			return number
		}
	}
}

// At returns the value that has a number.
func (v *Values[V]) At(number int32) V { return v.byHash.Entries[number].Value }

// Len returns how many values there are.
func (v *Values[V]) Len() int { return len(v.byHash.Entries) }

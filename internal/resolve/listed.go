package resolve

import "github.com/hotasm/hotasm/internal/image/listed"

// withoutCode returns the binary of an object whose code cannot be had. What its recording lists stands in, if anything.
func (b *Binary) withoutCode(reason error) *Binary {
	if b.Locations == nil {
		return &Binary{Object: b.Object, Err: reason, names: b.names}
	}
	return &Binary{Object: b.Object, Image: listed.Image(b.Path, b.Locations(), reason), names: b.names}
}

func (b *Binary) isListed() bool { return b.Image != nil && b.Image.Listed }

// Join returns one binary for two of the same path and [Build], whichever comes first. Where the locations that their
// recordings list are all that they have, it has those of both.
func (b *Binary) Join(other *Binary) *Binary {
	if other.Compare(b) < 0 {
		b, other = other, b
	}
	if !b.isListed() || b == other {
		return b
	}
	locations := listed.Join(b.Locations(), other.Locations())
	both := Binary{Object: new(*b.Object), names: b.names}
	both.Locations = func() []listed.Location { return locations }
	return both.withoutCode(b.noCode())
}

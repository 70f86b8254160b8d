package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"sync"
)

// catalog is the structs that all the units define, by the hash of the qualified name.
type catalog map[uint64]definition

// definition is a struct's entry, and enough to tell it from a different struct with the same name.
type definition struct {
	entry
	name, size, line uint64
	ambiguous        bool
}

// declarations gives the hash of the qualified name of each struct that a unit only declares, by offset.
type declarations map[int]uint64

// qualify extends a hash of a scope's name with a name inside it, by FNV-1a.
func qualify(scope uint64, name []byte) uint64 {
	const prime = 1099511628211
	for _, b := range name {
		scope = (scope ^ uint64(b)) * prime
	}
	return (scope ^ ':') * prime
}

// surveyStructs finds the structs that have a name outside the unit's functions.
func (u *unit) surveyStructs() (declared declarations, defined []definition) {
	declared = make(declarations)
	scopes := []uint64{1} // by depth
	nests := u.isCPlusPlus()
	for c := u.root.walk(); c.next() && c.depth < maxInlineDepth; {
		isStruct := c.tag == dwarf.TagStructType || c.tag == dwarf.TagClassType || c.tag == dwarf.TagUnionType
		if !isStruct && c.tag != dwarf.TagNamespace {
			c.skipChildren()
			continue
		}
		name := c.inheritedText(dwarf.AttrName)
		hash := qualify(scopes[c.depth-1], name)
		if ref := c.attr(dwarf.AttrSpecification); ref.isLocalRef() { // defined outside the scope that declares it
			hash = cmp.Or(declared[int(u.start+ref.n)], hash)
		}
		switch {
		case !isStruct || name == nil:
		case c.attr(dwarf.AttrDeclaration).n != 0:
			declared[c.offset] = hash
		case c.attr(dwarf.AttrSignature).present(): // it only points at one, or with damage, at anything
		default:
			defined = append(defined, definition{entry: c.entry, name: hash, size: c.attr(dwarf.AttrByteSize).n, line: c.attr(dwarf.AttrDeclLine).n})
		}
		scopes = append(scopes[:c.depth], hash)
		if isStruct && !nests {
			c.skipChildren()
		}
	}
	return declared, defined
}

// gatherUnits joins what a job gives for each unit of an object, in parallel. Damage costs the units that it hits.
func gatherUnits[T any](o *object, job func(*unit) []T) []T {
	starts, _ := o.unitStarts(secInfo)
	found, _ := gather(len(starts), func(i int) ([]T, error) {
		u, err := o.unit(secInfo, starts[i])
		if err != nil {
			return nil, err
		}
		u, _ = u.full()
		return job(u), nil
	})
	return found
}

func (d *Data) readCatalog() catalog {
	c := make(catalog)
	var mu sync.Mutex
	survey := func(u *unit) []struct{} {
		_, defined := u.surveyStructs()
		mu.Lock()
		defer mu.Unlock()
		for _, def := range defined {
			c.define(def)
		}
		return nil
	}
	gatherUnits(d.main, survey)
	if supplement, err := d.openSupplement(); err == nil {
		gatherUnits(supplement, survey)
	}
	return c
}

// define keeps the definition of the earliest unit, so that the result does not depend on which was read first.
func (c catalog) define(def definition) {
	if old, ok := c[def.name]; ok {
		def.ambiguous = old.ambiguous || old.size != def.size || old.line != def.line
		if old.unit.linked().start <= def.unit.linked().start {
			if def.ambiguous == old.ambiguous {
				return
			}
			def.entry = old.entry
		}
	}
	c[def.name] = def
}

// findDefinition returns the struct that an entry only declares.
func (e entry) findDefinition() (entry, bool) {
	name, declared := tryOnce(&e.unit.declared, func() declarations {
		declared, _ := e.unit.surveyStructs()
		return declared
	})[e.offset]
	if !declared {
		return entry{}, false
	}
	d := e.unit.object.data
	def, ok := tryOnce(&d.catalog, d.readCatalog)[name]
	return def.entry, ok && !def.ambiguous
}

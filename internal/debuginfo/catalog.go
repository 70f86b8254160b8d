package debuginfo

import (
	"debug/dwarf"
	"slices"
	"sync"
)

// catalog is what all the units define, for the questions that the unit at hand cannot answer.
type catalog struct {
	globals globals
	structs map[uint64]definition // by the hash of the qualified name
}

// contents is what one unit defines and declares, at any depth.
type contents struct {
	globals  globals
	declared map[int]uint64 // the hash of the name of the struct that is only declared at an offset
}

// definition is a struct's entry, and enough to tell it from a different struct with the same name.
type definition struct {
	entry
	name, size, line uint64
	ambiguous        bool
}

// qualify extends a hash of a scope's name with a name inside it, by FNV-1a.
func qualify(scope uint64, name []byte) uint64 {
	const prime = 1099511628211
	for _, b := range name {
		scope = (scope ^ uint64(b)) * prime
	}
	return (scope ^ ':') * prime
}

// survey finds a unit's static variables and, if define is not nil, passes it each struct that has a name.
func (u *unit) survey(define func(definition)) *contents {
	found := new(contents)
	scopes := []uint64{1} // by depth
	nests := u.isCPlusPlus()
	for c := u.root.walk(); c.next() && c.depth < maxInlineDepth; {
		scope := scopes[min(c.depth, len(scopes))-1]
		switch c.tag {
		case dwarf.TagVariable:
			found.globals.add(c.entry)
		case dwarf.TagNamespace:
			scope = qualify(scope, c.inheritedText(dwarf.AttrName))
		case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
			scope = found.addStruct(c.entry, scope, define)
			if !nests && c.leap() {
				continue
			}
		case dwarf.TagSubprogram: // its types are its own
			scope = u.start + uint64(c.offset)
		case dwarf.TagInlinedSubroutine, dwarf.TagEnumerationType, dwarf.TagCallSite:
			if c.leap() {
				continue
			}
		}
		if c.children {
			scopes = append(scopes[:min(c.depth, len(scopes))], scope)
		}
	}
	found.globals.sort()
	return found
}

func (c *contents) addStruct(e entry, scope uint64, define func(definition)) (hash uint64) {
	name := e.inheritedText(dwarf.AttrName)
	hash = qualify(scope, name)
	if ref := e.attr(dwarf.AttrSpecification); ref.isLocalRef() { // defined outside the scope that declares it
		if declared, ok := c.declared[int(e.unit.start+ref.n)]; ok {
			hash = declared
		}
	}
	switch {
	case name == nil:
	case e.attr(dwarf.AttrDeclaration).n != 0:
		if c.declared == nil {
			c.declared = make(map[int]uint64)
		}
		c.declared[e.offset] = hash
	case define != nil:
		define(definition{entry: e, name: hash, size: e.attr(dwarf.AttrByteSize).n, line: e.attr(dwarf.AttrDeclLine).n})
	}
	return hash
}

func (u *unit) ownContents() *contents {
	if c := u.contents.must(func() *contents { return u.survey(nil) }); c != nil {
		return c
	}
	return new(contents)
}

// wholeCatalog reads every unit, in parallel. Damage costs what it hits.
func (d *Data) wholeCatalog() *catalog {
	if c := d.catalog.must(d.readCatalog); c != nil {
		return c
	}
	return new(catalog)
}

func (d *Data) readCatalog() *catalog {
	c := &catalog{structs: make(map[uint64]definition)}
	var mu sync.Mutex
	objects := []*object{d.main}
	if supplement, err := d.openSupplement(); err == nil {
		objects = append(objects, supplement)
	}
	for _, o := range objects {
		starts, _ := o.unitStarts(secInfo)
		found, _ := gather(len(starts), func(i int) ([]*global, error) {
			u, err := o.unit(secInfo, starts[i])
			if err != nil {
				return nil, err
			}
			u, _ = u.full()
			var defined []definition
			contents := u.survey(func(def definition) { defined = append(defined, def) })
			mu.Lock()
			defer mu.Unlock()
			for _, def := range defined {
				c.define(def)
			}
			return contents.globals, nil
		})
		c.globals = slices.Concat(c.globals, found)
	}
	c.globals.sort()
	return c
}

// define keeps the definition of the earliest unit, so that the result does not depend on which was read first.
func (c *catalog) define(def definition) {
	old, ok := c.structs[def.name]
	if ok {
		def.ambiguous = old.ambiguous || old.size != def.size || old.line != def.line
		if old.unit.linked().start <= def.unit.linked().start {
			if def.ambiguous == old.ambiguous {
				return
			}
			def.entry = old.entry
		}
	}
	c.structs[def.name] = def
}

// findDefinition returns the struct that an entry only declares.
func (e entry) findDefinition() (entry, bool) {
	name, declared := e.unit.ownContents().declared[e.offset]
	if !declared {
		return entry{}, false
	}
	def, ok := e.unit.object.data.wholeCatalog().structs[name]
	return def.entry, ok && !def.ambiguous
}

package cli

import (
	"errors"
	"os"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/text"
)

// typeFlags turn annotate from code to data.
type typeFlags struct {
	name  string // or everyType; empty without --data-type
	stats bool
}

const everyType = "*"

func (t *typeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&t.name, "data-type", "", "show the layout of every sampled type, or of the one with this `name`, with samples on its members")
	flags.Lookup("data-type").NoOptDefVal = everyType
	flags.BoolVar(&t.stats, "type-stat", false, "count the reasons why samples have no type")
}

func (t *typeFlags) wanted() bool { return t.name != "" || t.stats }

func (a *annotateFlags) writeTypes(p *listing.Catalog) error {
	types := p.DataTypes()
	var nothing, err error
	if a.types.name != "" && a.types.name != everyType {
		nothing = types.Keep(a.types.name)
	}
	if len(types.Types) == 0 && a.types.name != "" && nothing == nil {
		nothing = errors.New("no sample has a data type; --type-stat says why, and types need a build with -g")
	}
	if a.json {
		_, err = json.Write(os.Stdout, p, json.Options{Frames: a.style.Source, Types: types})
	} else {
		if a.types.stats {
			err = text.WriteTypeStats(os.Stdout, types)
		}
		if err == nil && nothing == nil && a.types.name != "" {
			err = text.WriteTypes(os.Stdout, p, types.Types, a.style)
		}
	}
	a.account(p)
	return errors.Join(err, nothing)
}

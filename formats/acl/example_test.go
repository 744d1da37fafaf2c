package acl_test

import (
	"fmt"
	"log"
	"os"

	"github.com/exelink/exelink/formats/acl"
)

func ExampleDecode() {
	data, err := os.ReadFile("../../testdata/acl/scale.bif")
	if err != nil {
		log.Fatal(err)
	}
	x, err := acl.Decode(data, acl.Identify(data))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Format, x.Images[0].Kind, x.Images[0].Target)
	for _, r := range x.Entries[0].Resources {
		if !r.Hidden {
			fmt.Println(r.Type, r.Name, "at", r.Offset)
		}
	}
	// Output:
	// bif@3.1 hsail-co gfx803
	// uint* out at 48
	// uint factor at 56
}

func ExampleFile() {
	f, err := acl.Open("../../testdata/acl/amdil.bif")
	if err != nil {
		log.Fatal(err)
	}
	if err := f.RemoveSection(".llvmir"); err != nil {
		log.Fatal(err)
	}
	stats, err := f.Stats("first")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Version(), f.Target().Chip, f.Options(), f.Contains(acl.LLVMIR), stats.VGPRs, f.Validate())
	// Output: bif@2.1 Tahiti -O2 false 5 <nil>
}

func ExampleLookupTarget() {
	t, err := acl.LookupTarget("hsail64", "ellesmere")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Family, t.Chip, t.GFX, t.ID)
	// Output: VI Ellesmere gfx803 18
}

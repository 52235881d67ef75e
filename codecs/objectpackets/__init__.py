"""Tagged Java `Object[]` packets: see docs/protocols/objectpackets.md."""

// Joins neighbouring banks of memory that nothing tells apart.
import type { Design, Memory } from "../gen/fabscope/v1/diagram_pb";

export interface Banks {
  /** As the linker takes it, such as `HBM[0:3]`. */
  name: string;
  members: [Memory, ...Memory[]];
  isUsed: boolean;
}

const NUMBERED = /^(.*)\[(\d+)\]$/;

export function banksOf({ memories, computeUnits }: Design): Banks[] {
  const portsOf = (bank: string) =>
    computeUnits.flatMap((unit) =>
      unit.arguments.flatMap((each) =>
        each.memories.includes(bank) ? `${unit.name}/${each.name}` : [],
      ),
    );
  const traitsOf = ({ name, kind, sizeBytes, used, slr }: Memory) =>
    [kind, sizeBytes, used, slr, ...portsOf(name)].join(" ");
  const groups: Banks[] = [];
  for (const memory of memories) {
    const group = groups.at(-1);
    const [, stem, number] = NUMBERED.exec(memory.name) ?? [];
    const previous = group?.members.at(-1);
    if (
      group &&
      previous?.name === `${stem}[${Number(number) - 1}]` &&
      traitsOf(previous) === traitsOf(memory)
    ) {
      group.members.push(memory);
      group.name = `${group.members[0].name.slice(0, -1)}:${number}]`;
    } else {
      groups.push({
        name: memory.name,
        members: [memory],
        isUsed: memory.used || portsOf(memory.name).length > 0,
      });
    }
  }
  return groups;
}

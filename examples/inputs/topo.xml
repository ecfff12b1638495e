<system version="1">
  <cpu numaid="0">
    <pci class="0x060400">
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x020700"><nic><net speed="400000"/></nic></pci>
    </pci>
    <pci class="0x060400">
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x020700"><nic><net speed="400000"/></nic></pci>
    </pci>
  </cpu>
  <cpu numaid="1">
    <pci class="0x060400">
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x020700"><nic><net speed="400000"/></nic></pci>
    </pci>
    <pci class="0x060400">
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x030200"><gpu><nvlink count="18"/></gpu></pci>
      <pci class="0x020700"><nic><net speed="400000"/></nic></pci>
    </pci>
  </cpu>
</system>
